"""The turn in each framework. On the message FAIL it sets its variable and then raises."""
