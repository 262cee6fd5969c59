"""What the report and the analyses show their results with: blocks of a page, and figures."""
