"""These lessons are about training a net well."""
