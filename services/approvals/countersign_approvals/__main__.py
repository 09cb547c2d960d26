from countersign_approvals.app import main

main()
