"""The networks in torch, for training only. Each exports the arrays that its scorer reads."""
