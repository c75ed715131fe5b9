"""What commits do to the build. These commands read other versions from git, and never check them out.

The interface is `changes.review.review`, which compares the two ends of a range.
"""
