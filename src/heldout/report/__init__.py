"""From a finished study to one offline page, with its figures and tables as files.

`sections/` says what to show, as blocks of text, tables and charts. `figures` and `page`
turn those into bytes.
"""
