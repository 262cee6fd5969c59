#!/usr/bin/env bash
# Run a command on a real one-node SLURM:  scripts/one-node-slurm.sh COMMAND...
#
# Needs root and Debian's munge, slurmctld, slurmd, slurm-client and iproute2. The daemons live in
# private network, mount and process namespaces: they reach only loopback, leave the host's
# /etc/slurm alone, and end with the command.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
  exec unshare --net --mount --pid --fork --kill-child --mount-proc "$0" --inside "$@"
fi
shift

ip link set lo up
ip address add 127.0.0.2/8 dev lo # name look-ups fail on a host with no address but 127.0.0.1
mount -t tmpfs -o mode=755 none /etc/slurm
mount -t tmpfs -o mode=755 none /run
state=/run/slurm
mkdir -p /run/munge $state/{controller,node}
host=$(hostname -s)

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=one
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
MinJobAge=600
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=16000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF

mungekey --create --keyfile=$state/munge.key
munged --force --key-file=$state/munge.key --log-file=$state/munge.log --seed-file=$state/seed
slurmctld
slurmd

for _ in $(seq 60); do
  if [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; then
    "$@"
    exit
  fi
  sleep 0.5
done
echo "SLURM did not start:" >&2
tail $state/*.log >&2
exit 1
