# shellcheck shell=bash
# Oracle's MySQL, from conda-forge, since Debian has none. Needs service.sh.

# start_mysql VARIABLE CONDA_PACKAGE [SERVER_OPTION...]: the server as it comes, except that it does
# not wait for the disk unless DECANT_STOCK_SERVERS is set.
start_mysql() {
    install_packages openssl
    local variable=$1 home port password settings
    home=$("$ROOT/scripts/conda-env" "$2")
    port=$(free_port)
    password=$(openssl rand -hex 12)

    cd "$STATE" || return
    umask 077
    cat >init.sql <<SQL
CREATE DATABASE decant;
CREATE USER decant@'127.0.0.1' IDENTIFIED BY '$password';
GRANT ALL ON *.* TO decant@'127.0.0.1' WITH GRANT OPTION;
SQL

    settings=(--no-defaults --datadir="$STATE/data" --user="$(id -un)" --skip-name-resolve
        --lc-messages-dir="$home/share/mysql")
    [[ ${DECANT_STOCK_SERVERS:-} ]] ||
        settings+=(--innodb-flush-method=nosync --sync-binlog=0 --innodb-flush-log-at-trx-commit=2)
    "$home/bin/mysqld" "${settings[@]}" --initialize-insecure >install.log 2>&1
    spawn mysql "$home/bin/mysqld" "${settings[@]}" --bind-address=127.0.0.1 --port="$port" \
        --socket="$STATE/socket" --init-file="$STATE/init.sql" "${@:3}"
    wait_ready mysql 120 grep -q 'mysqld: ready for connections' mysql.log

    publish "$variable" "jdbc:mysql://127.0.0.1:$port/decant"
    publish "${variable}_USER" decant
    publish "${variable}_PASSWORD" "$password"
}

# The data is not worth a clean shutdown.
service_stop() { stop_process mysql KILL; }
