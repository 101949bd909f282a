from sheetfit.cli import main

main()
