"""A committee's record: policies, the inventory of models, monitoring, and checks that nothing was altered."""
