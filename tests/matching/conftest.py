from tests.key_reference import both_ways as both_ways
