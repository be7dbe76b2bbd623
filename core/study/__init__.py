"""The typed specification that the app, the command line and the Python API each build."""
