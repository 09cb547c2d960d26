"""What guests may do. An address's limits count alike whether or not it has orders."""

from countersign_gateway.quotas import DAY, HOUR, Quota

NEW_GUESTS = Quota("new guests of a network", 100, HOUR)
NEW_CONVERSATIONS = Quota("empty conversations of a network", 100, HOUR)
PHOTOS = Quota("photos of a network", 30, DAY)
OPEN_STREAMS = 50

CODES_OF_NETWORK = Quota("codes of a network", 20, HOUR)
CODES_OF_ADDRESS = (
    Quota("codes of an address", 5, HOUR),
    Quota("daily codes of an address", 10, DAY),
)
GUESSES_OF_NETWORK = Quota("guesses of a network", 50, HOUR)
GUESSES_OF_ADDRESS = Quota("guesses of an address", 10, DAY)
GUESSES_OF_CODE = 5

REPLY_ADDRESSES_OF_NETWORK = Quota("reply addresses of a network", 10, HOUR)
REPLY_ADDRESSES_OF_ADDRESS = Quota("reply addresses of an address", 5, DAY)
