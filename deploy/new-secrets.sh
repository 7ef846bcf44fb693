#!/bin/sh
# Prints new secrets, for Compose's .env file or for `kubectl create secret generic --from-env-file`.
set -eu

# nats-server parses a variable's value, and would take one that starts with a digit for a number.
secret() { printf 's%s' "$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"; }

postgres=$(secret)
echo "POSTGRES_PASSWORD=$postgres"
echo "DATABASE_URL=postgres://belfry:$postgres@postgres:5432/belfry"
for user in RELAY WRITER QUERY_API OPERATOR BUSINESS DIRECTORY; do
  echo "NATS_${user}_PASSWORD=$(secret)"
done
echo "ADMIN_JWT_SECRET=$(secret)"
echo "CUSTOMER_JWT_SECRET=$(secret)"
