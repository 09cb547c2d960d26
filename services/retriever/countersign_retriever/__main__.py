from countersign_retriever.app import main

main()
