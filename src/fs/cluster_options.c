#include "fs/cluster_options.h"

#include "fs/fs.h"

const dc_option dc_fs_cluster_options[] = {
    {.name = "hadoopConfig",
     .type = DC_OPT_OBJECT,
     .offset = offsetof(dc_cluster_options, hadoop_config),
     .help = "Hadoop settings, such as the NameNodes of a nameservice. They win over the site "
             "files."},
    {.name = "hdfsSitePath",
     .type = DC_OPT_STRING,
     .offset = offsetof(dc_cluster_options, site_path),
     .help = "A Hadoop site file, or a folder that holds core-site.xml and hdfs-site.xml. It is "
             "read after those in HADOOP_CONF_DIR."},
    {.name = "haveKerberos",
     .type = DC_OPT_BOOL,
     .def = "false",
     .offset = offsetof(dc_cluster_options, kerberos),
     .help = "Log in with Kerberos: from the keytab if one is given, or else from the ticket "
             "cache."},
    {.name = "kerberosKeytabFilePath",
     .type = DC_OPT_STRING,
     .offset = offsetof(dc_cluster_options, keytab),
     .help = "The keytab on this host that holds the key of kerberosPrincipal."},
    {.name = "kerberosPrincipal",
     .type = DC_OPT_STRING,
     .offset = offsetof(dc_cluster_options, principal),
     .help = "Who to log in as, such as etl@EXAMPLE.COM. _HOST stands for this host's name."},
    {0},
};
