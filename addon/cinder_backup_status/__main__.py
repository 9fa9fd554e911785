import sys

from cinder_backup_status.cli import main

sys.exit(main())
