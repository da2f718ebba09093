import sys

from keima.cluster.command import main

sys.exit(main(sys.argv[1:]))
