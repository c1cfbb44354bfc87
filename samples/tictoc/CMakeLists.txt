tickwork_add_sample(tictoc)
