#!/usr/bin/env bash
# Accepts or rejects the nodes of this job. Arguments go to numport.
#   sbatch --nodelist='n[1-64]' --nodes=64 accept.sbatch --baseline known.json --floors floors.toml
#SBATCH --job-name=numport
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=02:00:00
# Without this, one dead node would end the job.
#SBATCH --no-kill

# If the job is requeued, it goes on from its report.
exec numport run --launcher slurm --resume --json "numport-$SLURM_JOB_ID.json" --html "numport-$SLURM_JOB_ID.html" "$@"
