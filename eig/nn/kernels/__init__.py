"""The attention back ends of EIGConv. All compute one softmax over each node's typed edges."""
