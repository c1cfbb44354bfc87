tickwork_add_sample(line)
