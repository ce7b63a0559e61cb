# Parameters, each given as --define 'NAME VALUE':
#   ompi_info       the ompi_info of the Open MPI to install into (default: the one on PATH)
#   ompi_name       names the plug-in package, so that each Open MPI can have its own
#   pmix_plugindir  as the Meson option; "none" if another package has this PMIx's plug-in
%{!?ompi_info: %global ompi_info ompi_info}
%{!?ompi_name: %global ompi_name openmpi}

Name:           mca-params
Version:        0.3.0
Release:        1%{?dist}
Summary:        Per-host MCA parameters for Open MPI
License:        BSD-3-Clause
Source0:        mca-params-%{version}.tar.xz

BuildRequires:  gcc
BuildRequires:  meson
BuildRequires:  pkgconfig(glib-2.0) >= 2.56
BuildRequires:  pkgconfig(inih)
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libpcre2-8)
BuildRequires:  pkgconfig(pmix)
BuildRequires:  scdoc
Recommends:     %{name}-%{ompi_name}
# Only the verbs measure and check load it.
Recommends:     pmix

%description
One mca-params.ini, with host name patterns as its sections, gives every rank
of an unmodified Open MPI its own host's values.

This package holds the mca-params and mca-params-lint commands, and
libmca-params with its header.

%package %{ompi_name}
Summary:        Plug-ins that apply mca-params.ini inside %{ompi_name}

%description %{ompi_name}
The plug-ins that apply mca-params.ini inside one Open MPI. Every node that
runs this Open MPI needs them.

%prep
%setup -q

# Meson's RPM macros are not used, since only some distributions have them. The tests need
# namespaces, which package builders do not grant.
%build
%set_build_flags
meson setup build --buildtype=plain --prefix=%{_prefix} --libdir=%{_libdir} \
    -Dompi_info='%{ompi_info}' -Dpmix_plugindir='%{?pmix_plugindir}' \
    -Dman=enabled -Dmeasure=enabled -Dtests=disabled
ninja -C build %{?_smp_mflags}

%install
DESTDIR=%{buildroot} ninja -C build install
# Open MPI decides where the plug-ins go, and which of them it needs.
find %{buildroot} -name '*mca_*_ini.so' -printf '"/%%P"\n' >plug-ins.list

%files
%license LICENSE
%{_bindir}/mca-params
%{_bindir}/mca-params-lint
%{_datadir}/bash-completion/completions/mca-params*
%{_datadir}/doc/mca-params/
%{_includedir}/mca-params/
%{_libdir}/libmca-params.so*
%{_libdir}/pkgconfig/mca-params.pc
%{_mandir}/man[157]/mca-params*

%files %{ompi_name} -f plug-ins.list
%license LICENSE
