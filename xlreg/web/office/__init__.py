"""The Office add-in: the static site inside Excel for Mac, the web and Windows."""
