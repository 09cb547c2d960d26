from countersign_classifier.app import main

main()
