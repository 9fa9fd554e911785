# Runs a recipe in an overlay. The caller's private namespaces take the mounts and processes with them.
scratch=$1 below=$2 changes=$3 recipe=$4 wheelhouse=$5
root=$scratch/root

mkdir "$root" "$scratch/work"
mount -t overlay overlay -o "lowerdir=$below,upperdir=$changes,workdir=$scratch/work,index=off,metacopy=off,volatile" "$root"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mount -t tmpfs tmpfs "$root/run"
mount -t tmpfs tmpfs "$root/tmp"
mount --bind -o ro "$recipe" "$root/mnt"
mount --bind -o ro "$wheelhouse" "$root/srv/wheels"
for file in /etc/hosts /etc/resolv.conf; do
    mount --bind -o ro $file "$root$file"
done
cp "$scratch/settings" "$root/run/settings"
exec chroot "$root" env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/tmp LANG=C.UTF-8 \
    sh -ec '. /run/settings; exec sh -e /mnt/build.sh'
