"""Your own OpenCV loop, with a name on each face. Press Q to stop.

Usage: python own_loop.py [VIDEO]
"""

import sys

import cv2

from live_recog import draw_labels, open_gallery

capture = cv2.VideoCapture(sys.argv[1]) if sys.argv[1:] else cv2.VideoCapture(0)
if not capture.isOpened():
    sys.exit("That camera or video cannot be opened.")
tracker = open_gallery().tracker()
while (read := capture.read())[0]:
    frame = read[1]
    # A video has its own clock. A camera's frames are stamped as they arrive.
    time_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if sys.argv[1:] else None
    result = tracker.update(frame, time_s)
    cv2.imshow("faces", draw_labels(frame, result.faces))
    if cv2.waitKey(1) == ord("q"):
        break
capture.release()
