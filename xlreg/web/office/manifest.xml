<?xml version="1.0" encoding="UTF-8"?>
<OfficeApp
    xmlns="http://schemas.microsoft.com/office/appforoffice/1.1"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xmlns:bt="http://schemas.microsoft.com/office/officeappbasictypes/1.0"
    xsi:type="TaskPaneApp">
  <Id>$id</Id>
  <Version>$version</Version>
  <ProviderName>xlreg</ProviderName>
  <DefaultLocale>en-US</DefaultLocale>
  <DisplayName DefaultValue="xlreg"/>
  <Description DefaultValue="Regression, curves and forecasts, as REG_ formulas and as reports."/>
  <IconUrl DefaultValue="${url}office/icon-32.png"/>
  <HighResolutionIconUrl DefaultValue="${url}office/icon-64.png"/>
  <SupportUrl DefaultValue="$url"/>
  <Hosts><Host Name="Workbook"/></Hosts>
  <Requirements>
    <Sets DefaultMinVersion="1.1">
      <Set Name="SharedRuntime" MinVersion="1.1"/>
      <Set Name="ExcelApi" MinVersion="1.12"/>
    </Sets>
  </Requirements>
  <DefaultSettings><SourceLocation DefaultValue="$url$page"/></DefaultSettings>
  <Permissions>ReadWriteDocument</Permissions>
  <VersionOverrides
      xmlns="http://schemas.microsoft.com/office/taskpaneappversionoverrides"
      xsi:type="VersionOverridesV1_0">
    <Hosts>
      <Host xsi:type="Workbook">
        <Runtimes><Runtime resid="Page" lifetime="long"/></Runtimes>
        <AllFormFactors>
          <ExtensionPoint xsi:type="CustomFunctions">
            <Script><SourceLocation resid="Script"/></Script>
            <Page><SourceLocation resid="Page"/></Page>
            <Metadata><SourceLocation resid="Metadata"/></Metadata>
          </ExtensionPoint>
        </AllFormFactors>
        <DesktopFormFactor>
          <FunctionFile resid="Page"/>
          <ExtensionPoint xsi:type="PrimaryCommandSurface">
            <CustomTab id="xlreg.Tab">
              <Group id="xlreg.Group">
                <Label resid="Group"/>
                $icon
                $controls
              </Group>
              <Label resid="Tab"/>
            </CustomTab>
          </ExtensionPoint>
        </DesktopFormFactor>
      </Host>
    </Hosts>
    <Resources>
      <bt:Images>
        <bt:Image id="Icon16" DefaultValue="${url}office/icon-16.png"/>
        <bt:Image id="Icon32" DefaultValue="${url}office/icon-32.png"/>
        <bt:Image id="Icon80" DefaultValue="${url}office/icon-80.png"/>
      </bt:Images>
      <bt:Urls>
        <bt:Url id="Page" DefaultValue="$url$page"/>
        <bt:Url id="Script" DefaultValue="$url$script"/>
        <bt:Url id="Metadata" DefaultValue="$url$metadata"/>
      </bt:Urls>
      <bt:ShortStrings>
        <bt:String id="Tab" DefaultValue="Regression"/>
        <bt:String id="Group" DefaultValue="xlreg"/>
        $labels
      </bt:ShortStrings>
      <bt:LongStrings>
        $tips
      </bt:LongStrings>
    </Resources>
  </VersionOverrides>
</OfficeApp>
