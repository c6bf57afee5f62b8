"""The site's configuration: object types, fields, associations, workflows and labels."""
