"""Work beside the main job. No model and no audit depends on it."""
