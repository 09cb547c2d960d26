"""Published encoders, converted once to 8-bit weights and run by CTranslate2."""
