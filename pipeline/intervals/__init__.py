"""The interval methods, their catalogue, and the two checks that compare them."""

PROUCL = "proucl"  # as `recommend`, it stands for the method that ProUCL's rules choose
