"""The interval methods, their catalogue, and the two checks that compare them."""
