from countersign_cli.main import main

main()
