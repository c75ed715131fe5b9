"""What commits do to the build. These commands read other versions from git, and never check them out.

The interface is `changes.review.review`, which compares the two ends of a range, and
`changes.history.history`, which goes through a range commit by commit. Both get a version as an overlay on
the files on disk (`versions`), and read that with today's compile commands (`reading`).
"""
