"""Does `heldout.compare` keep its promises where the truth is known?"""
