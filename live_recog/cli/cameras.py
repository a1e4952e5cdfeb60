"""The cameras command."""

from live_recog.cli.terminal import say


def cameras() -> None:
    """List this machine's cameras."""
    from live_recog.video.cameras import list_cameras

    found = list_cameras()
    for camera in found:
        print(f"{camera.index}  {camera.name}  {camera.stable_path or ''}".rstrip())
    if not found:
        say("No camera was found. Plug one in, or run: live-recog demo")
