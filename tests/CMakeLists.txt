stepdown_add_folders()
