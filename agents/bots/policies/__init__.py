"""Two families of bots whose whole strategy is a list of integer settings, for Dark Forest and First Contact.

`benchmarks/search` searches them. They compute with the four operations and square roots alone, which IEEE 754
fixes to the last bit, so that a seed gives the same match on every machine.
"""
