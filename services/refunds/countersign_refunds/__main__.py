from countersign_refunds.app import main

main()
