#!/bin/sh
# Prints new secrets, for Compose's .env file or for `kubectl create secret generic --from-env-file`.
# For a PostgreSQL of your own, pass what follows the @ in its URL: 'db.example.com/belfry?sslmode=verify-full'.
set -eu
database=${1:-postgres:5432/belfry}

# nats-server parses a variable's value, and would take one that starts with a digit for a number.
secret() { printf 's%s' "$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"; }

postgres=$(secret)
echo "POSTGRES_PASSWORD=$postgres"
echo "DATABASE_URL=postgres://belfry:$postgres@$database"
for user in RELAY WRITER QUERY_API JANITOR OPERATOR; do
  login=belfry_$(echo "$user" | LC_ALL=C tr A-Z a-z)
  echo "${user}_DATABASE_URL=postgres://$login:$(secret)@$database"
done
for user in RELAY WRITER QUERY_API OPERATOR SYSTEM BUSINESS DIRECTORY; do
  echo "NATS_${user}_PASSWORD=$(secret)"
done
echo "ADMIN_JWT_SECRET=$(secret)"
echo "CUSTOMER_JWT_SECRET=$(secret)"
