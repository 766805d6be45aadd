lockstep_layer(strategy)
