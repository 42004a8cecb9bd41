"""What the scripts share: how a job runs, and how it loads its inputs."""
