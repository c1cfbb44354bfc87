tickwork_add_sample(clinic)
