"""From a finished study to one offline page, with its figures and tables as files.

`sections/` says what to show, as `blocks` and `plot`s. `figures` and `page` turn that into bytes.
"""
