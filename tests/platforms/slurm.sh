#!/usr/bin/env bash
# Starts a Slurm of one node in a temporary folder, and records and verifies the heat example under it, with srun
# both inside and outside the `assay` command. It needs root, and stops all that it starts.
# Usage: slurm.sh BUILD_DIR MPI_PLUGIN [BUILD_DIR MPI_PLUGIN]...
set -euo pipefail
scratch=$(mktemp -d)
chmod 755 "$scratch"
daemons=()
trap 'kill "${daemons[@]}" 2>/dev/null; wait; rm -rf "$scratch"' EXIT

free_port() { /usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }

export SLURM_CONF=$scratch/slurm.conf OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
mkdir "$scratch"/{state,spool}
cat >"$SLURM_CONF" <<EOF
ClusterName=assay
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/linear
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=node Default=YES
EOF
echo CgroupPlugin=cgroup/v1 >"$scratch/cgroup.conf"
mungekey --create --keyfile "$scratch/munge.key"
munged --foreground --force --key-file "$scratch/munge.key" --socket "$scratch/munge.socket" \
  --pid-file "$scratch/munge.pid" --seed-file "$scratch/munge.seed" 2>"$scratch/munge.log" &
daemons+=($!)
timeout 30 sh -c "until [ -S '$scratch/munge.socket' ]; do sleep 0.2; done"
slurmctld -D 2>"$scratch/slurmctld.log" &
daemons+=($!)
slurmd -D -N node 2>"$scratch/slurmd.log" &
daemons+=($!)
timeout 60 srun true || { tail -n 20 "$scratch"/*.log >&2 && exit 1; }

# expect STATUS TEXT COMMAND...
expect() {
  local status=0
  (cd "$scratch" && timeout 120 "${@:3}") >"$scratch/output" 2>&1 || status=$?
  if ((status != $1)) || ! grep -q "$2" "$scratch/output"; then
    echo "slurm: FAILED with status $status: ${*:3}" && cat "$scratch/output" && exit 1
  fi
  echo "slurm: passed: ${*:3}"
}

while (($# > 0)); do
  assay=$(realpath "$1/assay") heat=$(realpath "$1/examples/heat")
  export SLURM_MPI_TYPE=$2
  shift 2
  expect 0 'recorded 80 arrays' "$assay" record heat.h5 -- srun -n 2 "$heat"
  expect 0 '80 arrays are the same' "$assay" verify heat.h5 -- srun -n 3 "$heat"
  expect 0 '80 arrays are the same' "$assay" verify heat.h5 -- srun -n 1 "$heat"
  expect 1 'first divergence: step 10' "$assay" verify heat.h5 --keep -- srun -n 4 "$heat" 10
  expect 0 '80 arrays are the same' srun -n 1 "$assay" verify heat.h5 -- "$heat"
  expect 2 'launcher' srun -n 2 "$assay" verify heat.h5 -- "$heat"
  expect 1 '31 of 80 arrays differ' srun -n 2 "$assay" diff heat.h5 heat.candidate.h5
  expect 0 '80 arrays are the same' env ASSAY_MODE=verify ASSAY_GOLDEN=heat.h5 srun -n 2 "$heat"
  expect 0 '80 arrays are the same' sbatch --wait -n 2 -o output --open-mode=append --wrap \
    "'$assay' verify heat.h5 -- srun '$heat'"
done
