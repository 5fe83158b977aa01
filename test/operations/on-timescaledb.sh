#!/usr/bin/env bash
# Runs the storage tests, or the test files given, on a real TimescaleDB. It needs Linux, root and debootstrap:
# the server is Debian 13's, installed once into a folder of its own, so the machine's own Postgres is untouched.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=/var/tmp/meterline-timescaledb
bin=/usr/lib/postgresql/17/bin

if ((EUID != 0)) || ! command -v debootstrap >/dev/null; then
  echo "This needs root and debootstrap. With a TimescaleDB of your own, set METERLINE_TEST_DATABASE_URL for npm test." >&2
  exit 1
fi
if [[ ! -e $root ]]; then
  echo "Installing TimescaleDB in $root (first run only)" >&2
  partial=$(mktemp -d "$root.XXXXXX")
  chmod 755 "$partial"
  debootstrap --variant=minbase --include=postgresql-17,postgresql-17-timescaledb trixie "$partial" >/dev/null
  mv -T "$partial" "$root"
elif [[ -L $root || ! -O $root ]]; then
  echo "$root belongs to another user, so nothing in it is run" >&2
  exit 1
fi

inside() { LC_ALL=C chroot --userspec=postgres:postgres "$root" "$@"; }
port=$(node --eval 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log("%s", String(s.address().port)); s.close(); })')
dir=$(inside mktemp -d -p /tmp)
trap 'inside $bin/pg_ctl stop -s -D "$dir/data" -m immediate; rm -rf "${root:?}${dir:?}"' EXIT
inside $bin/initdb -D "$dir/data" --auth=trust --encoding=UTF8 --locale=C --no-sync >/dev/null
# A chroot has no /dev/shm, hence System V memory.
inside $bin/pg_ctl start -s -D "$dir/data" -l "$dir/log" -o "-h 127.0.0.1 -p $port -k '' -c max_connections=300 \
  -c shared_preload_libraries=timescaledb -c timescaledb.telemetry_level=off -c dynamic_shared_memory_type=sysv"
export METERLINE_TEST_DATABASE_URL=postgres://postgres@127.0.0.1:$port/postgres
inside $bin/psql -qAt "$METERLINE_TEST_DATABASE_URL" -c "create extension timescaledb" \
  -c "select 'TimescaleDB ' || extversion from pg_extension where extname = 'timescaledb'"

(($# > 0)) || set -- test/operations/time-tables test/pipeline test/reconciliation test/explain test/replay/replay.test.ts
npx vitest run "$@"
