from countersign_gateway.app import main

main()
