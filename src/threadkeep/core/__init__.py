"""What every layer shares: errors, records, protocols and configuration."""
