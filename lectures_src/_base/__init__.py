"""What every other folder needs: types, checks, warnings and linear algebra."""
