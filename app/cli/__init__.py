"""The `roost` command. The only package that joins the client side to the worker side."""
