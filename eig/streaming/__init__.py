"""Prediction over a corpus that waits on disk."""

from eig.streaming.ray_engine import RayEngine
from eig.streaming.work_folder import WorkFolder

__all__ = ["RayEngine", "WorkFolder"]
