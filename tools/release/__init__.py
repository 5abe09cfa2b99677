"""What a release is made of. Each step adds files to build/packages."""
