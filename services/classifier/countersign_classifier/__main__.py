from countersign_runtime.startup import start

start("countersign_classifier.app")
