from panelhouse.cli import main

main()
