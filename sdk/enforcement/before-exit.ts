const tasks = new Set<() => void>();

function runTasks(): void {
  for (const task of tasks) task();
}

/** Runs `task` whenever the process runs out of work, until the result is called. All tasks share one listener. */
export function beforeExit(task: () => void): () => void {
  if (tasks.size === 0) process.on("beforeExit", runTasks);
  tasks.add(task);
  return () => {
    tasks.delete(task);
    if (tasks.size === 0) process.off("beforeExit", runTasks);
  };
}
