from lmseg.cli import main

main()
