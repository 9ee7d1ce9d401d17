package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rdlab-go/rdlab/internal/advice"
	"github.com/rdlab-go/rdlab/pde"
)

// Slurm says how a study is submitted to a cluster. The store and the program
// must have the same paths on every node.
type Slurm struct {
	Program string // the path of rdlab
	Tasks   int    // in the job array; default one for each batch that is missing, up to 100
	// Concurrent is the most tasks that run at once; default no limit.
	Concurrent int
	Sbatch     []string // more arguments for sbatch, such as "--time=2:00:00"
}

// A Job is a submitted study.
type Job struct {
	ID     string // "" if sbatch printed none, as with --quiet
	Tasks  int    // 0 if the store had every run, and nothing was submitted
	Folder string // holds the logs, and the study as it was submitted
}

// task runs one shard. The command comes as arguments, so no path needs quoting.
const task = `#!/bin/sh
export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"
exec "$@" --shard "$SLURM_ARRAY_TASK_ID/%d"
`

// defaultTasks is well within the size of array that clusters allow, 1001 by default.
const defaultTasks = 100

// arrayOption matches sbatch's --array, which may be abbreviated, and its -a, which
// may follow short options that take no value.
var arrayOption = regexp.MustCompile(`^(--(ar|arr|arra|array)(=|$)|-[HOQsvW]*a)`)

// Submit sends the runs that the store lacks to Slurm, as a job array with a
// task for each shard. Later changes to the study do not affect the job.
func (slurm Slurm) Submit(ctx context.Context, s Study, o Options) (Job, error) {
	if slurm.Tasks < 0 || slurm.Concurrent < 0 || o.Shard != (Shard{}) {
		return Job{}, pde.InputErrorf("a Slurm job takes a positive number of tasks, and chooses their shards itself")
	}
	if i := slices.IndexFunc(slurm.Sbatch, arrayOption.MatchString); i >= 0 {
		return Job{}, pde.InputErrorf("sbatch's %s would replace the job's own array, and some shards would never run; set its size with %s, and the most tasks at once with %s",
			slurm.Sbatch[i], advice.Either("Slurm.Tasks", "--tasks"), advice.Either("Slurm.Concurrent", "--concurrent"))
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return Job{}, errors.New("sbatch is not on PATH: submit from a machine of a Slurm cluster")
	}
	c, pending, err := prepare(s, o)
	if err != nil || len(pending) == 0 {
		return Job{}, err
	}
	store, err := filepath.Abs(c.options.Store)
	if err != nil {
		return Job{}, err
	}
	job := Job{Tasks: min(cmp.Or(slurm.Tasks, defaultTasks), len(pending))}
	job.Folder, err = os.MkdirTemp(store, "slurm-")
	if err != nil {
		return Job{}, err
	}
	file, script := filepath.Join(job.Folder, "study.json"), filepath.Join(job.Folder, "task.sh")
	array := fmt.Sprintf("--array=1-%d", job.Tasks)
	if slurm.Concurrent > 0 {
		array += fmt.Sprintf("%%%d", slurm.Concurrent)
	}
	// Each task is one process, and Slurm refuses --gpus-per-task unless it is told so.
	args := append([]string{"--parsable", "--job-name=rdlab", "--ntasks=1", array,
		"--output=" + filepath.Join(strings.ReplaceAll(job.Folder, "%", "%%"), "%a.log")}, slurm.Sbatch...)
	args = append(args, script, slurm.Program, "study", file, "--store", store, "--backend", c.options.Backend, "--workers", strconv.Itoa(o.Workers))
	err = errors.Join(unfinished(s, c.results).Save(file), os.WriteFile(script, fmt.Appendf(nil, task, job.Tasks), 0o666))
	if err == nil {
		job.ID, err = sbatch(ctx, args)
	}
	if err != nil {
		return Job{}, errors.Join(err, os.RemoveAll(job.Folder))
	}
	return job, nil
}

// unfinished returns the cases that lack a run, so that the shards share those evenly.
func unfinished(s Study, done Results) Study {
	s.Cases = slices.DeleteFunc(slices.Clone(s.Cases), func(c Case) bool { return done.Of(c).Missing == 0 })
	return s
}

func sbatch(ctx context.Context, args []string) (id string, err error) {
	out, err := exec.CommandContext(ctx, "sbatch", args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("sbatch failed (%v): %s", exit, strings.TrimSpace(string(exit.Stderr)))
	}
	id, _, _ = strings.Cut(strings.TrimSpace(string(out)), ";") // A cluster's name may follow.
	return id, err
}
